/**
 * Definition for singly-linked list.
 * public class ListNode {
 *     int val;
 *     ListNode next;
 * }
 */
class Solution {
    public ListNode dropWeak(ListNode head, int limit) {
        ListNode dummy = new ListNode(0, head);
        for (ListNode at = dummy; at != null && at.next != null; at = at.next) {
            if (at.next.val < limit) at.next = at.next.next;
        }
        return dummy.next;
    }
}
