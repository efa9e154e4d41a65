import random
import sys

random.seed(int(sys.argv[1]))
n = random.choice([random.randint(1, 128), 128])
print(n, random.randint(1, n))
