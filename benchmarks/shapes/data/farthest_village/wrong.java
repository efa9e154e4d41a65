import java.io.*;
import java.util.*;

public class Main {
    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        int n = Integer.parseInt(in.readLine().trim());
        List<List<Integer>> roads = new ArrayList<>();
        for (int i = 0; i <= n; i++) roads.add(new ArrayList<>());
        for (int i = 1; i < n; i++) {
            StringTokenizer line = new StringTokenizer(in.readLine());
            roads.get(Integer.parseInt(line.nextToken())).add(Integer.parseInt(line.nextToken()));
        }
        int[] depth = new int[n + 1];
        Deque<Integer> waiting = new ArrayDeque<>(List.of(1));
        while (!waiting.isEmpty()) {
            int village = waiting.poll();
            for (int next : roads.get(village)) {
                depth[next] = depth[village] + 1;
                waiting.add(next);
            }
        }
        System.out.println(Arrays.stream(depth).max().getAsInt());
    }
}
