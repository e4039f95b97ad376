// Misreads the bound as 10,000, and runs off the end of its arrays.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.StreamTokenizer;
import java.util.ArrayDeque;

public class ShortArrays {
    static final int MAX_POINTS = 10_000;

    public static void main(String[] arguments) throws IOException {
        StreamTokenizer input = new StreamTokenizer(new BufferedReader(new InputStreamReader(System.in)));
        input.nextToken();
        int n = (int) input.nval;
        int[] target = new int[MAX_POINTS + 1], cost = new int[MAX_POINTS + 1];
        for (int point = 1; point <= n; point++) {
            input.nextToken();
            target[point] = (int) input.nval;
        }

        ArrayDeque<Integer> queue = new ArrayDeque<>();
        cost[target[1]] = 1;
        queue.add(target[1]);
        while (!queue.isEmpty()) {
            int point = queue.remove();
            for (int next : new int[] {target[point], point - 1, point + 1}) {
                if (next < 1 || next > n || cost[next] > 0) continue;
                cost[next] = cost[point] + 1;
                queue.add(next);
            }
        }
        System.out.println(n == 1 ? 0 : cost[n]);
    }
}
