import java.util.Scanner;

public class Main {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int n = in.nextInt(), working = 0;
        for (int step = 64; step > 0; step /= 2) {
            if (working + step >= n) continue;
            System.out.println("? " + (working + step));
            System.out.flush();
            if (in.next().equals("works")) working += step;
        }
        System.out.println("! " + (working + 1));
    }
}
