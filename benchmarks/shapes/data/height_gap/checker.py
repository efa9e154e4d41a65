def check(heights, gap, answer, right_answer):
    if not right_answer or len(answer) != 2:
        return answer == right_answer
    i, j = answer
    return i != j and 0 <= min(i, j) and max(i, j) < len(heights) and heights[j] - heights[i] == gap
