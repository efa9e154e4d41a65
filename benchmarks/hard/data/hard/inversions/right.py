from bisect import bisect_right


def count_inversions(nums):
    def sort(part):
        if len(part) <= 64:
            done, count = [], 0
            for value in part:
                at = bisect_right(done, value)
                count += len(done) - at
                done.insert(at, value)
            return done, count
        left, in_left = sort(part[: len(part) // 2])
        right, in_right = sort(part[len(part) // 2 :])
        merged, count, i = [], in_left + in_right, 0
        for value in right:
            while i < len(left) and left[i] <= value:
                merged.append(left[i])
                i += 1
            count += len(left) - i
            merged.append(value)
        return merged + left[i:], count

    return sort(nums)[1]
