var dropWeak = function (head, limit) {
  if (head === null) return null;
  head.next = dropWeak(head.next, limit);
  return head.val < limit ? head.next : head;
};
