{ The published fault: point 1 counts as visited from the start, so the search never
  adjusts a later pointer that aims at it. }
program VisitedStart;

const
  MaxPoints = 100000;

var
  target, cost, queue: array[1..MaxPoints] of longint;
  seen: array[1..MaxPoints] of boolean;
  n, point, head, tail: longint;

procedure Visit(next, operations: longint);
begin
  if (next < 1) or (next > n) or seen[next] then exit;
  seen[next] := true;
  cost[next] := operations;
  inc(tail);
  queue[tail] := next;
end;

begin
  assign(input, 'walk.in');
  reset(input);
  assign(output, 'walk.out');
  rewrite(output);
  read(n);
  for point := 1 to n do read(target[point]);

  head := 0;
  tail := 0;
  Visit(target[1], 1);
  seen[1] := true;
  while head < tail do
  begin
    inc(head);
    point := queue[head];
    Visit(target[point], cost[point] + 1);
    Visit(point - 1, cost[point] + 1);
    Visit(point + 1, cost[point] + 1);
  end;

  if n = 1 then writeln(0) else writeln(cost[n]);
  close(input);
  close(output);
end.
