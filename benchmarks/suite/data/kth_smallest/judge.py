def is_legal(nums, k):
    return (
        type(nums) is list
        and type(k) is int
        and 1 <= k <= len(nums) <= 10**5
        and all(type(value) is int and abs(value) <= 10**9 for value in nums)
    )


def is_right(nums, k, answer):
    return answer == sorted(nums)[k - 1]
