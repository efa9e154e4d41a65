class Solution:
    def dropWeak(self, head: Optional[ListNode], limit: int) -> Optional[ListNode]:
        dummy = tail = ListNode()
        while head:
            if head.val >= limit:
                tail.next = ListNode(head.val)
                tail = tail.next
            head = head.next
        return dummy.next
