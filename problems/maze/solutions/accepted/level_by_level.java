// Expands one level of the search at a time. The class is Main, as online judges ask.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;

public class Main {
    // Twelve jumps, then eight neighbours.
    static final int[] DOWN = {1, 1, -1, -1, 2, 2, -2, -2, 2, 2, -2, -2, -1, -1, -1, 0, 0, 1, 1, 1};
    static final int[] RIGHT = {2, -2, 2, -2, 1, -1, 1, -1, 2, -2, 2, -2, -1, 0, 1, -1, 1, -1, 0, 1};

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        char[][] maze = new char[Integer.parseInt(input.readLine().split(" ")[0])][];
        for (int row = 0; row < maze.length; row++) maze[row] = input.readLine().toCharArray();
        System.out.println(fewestSteps(maze));
    }

    static int fewestSteps(char[][] maze) {
        int n = maze.length, m = maze[0].length;
        boolean[][] seen = new boolean[n][m];
        seen[0][0] = true;
        List<int[]> level = new ArrayList<>();
        level.add(new int[] {0, 0});
        for (int steps = 0; !level.isEmpty(); steps++) {
            List<int[]> next = new ArrayList<>();
            for (int[] at : level) {
                char cell = maze[at[0]][at[1]];
                if (cell == '@') return steps;
                for (int move = 0; move < (cell == '*' ? 20 : 12); move++) {
                    int y = at[0] + DOWN[move], x = at[1] + RIGHT[move];
                    if (y < 0 || y >= n || x < 0 || x >= m || maze[y][x] == '#' || seen[y][x]) continue;
                    seen[y][x] = true;
                    next.add(new int[] {y, x});
                }
            }
            level = next;
        }
        return -1;
    }
}
