/**
 * @param {number[]} seats
 * @param {number} k
 * @return {void}
 */
var turn = function (seats, k) {
  for (const rider of seats.splice(0, k)) seats.push(rider);
};
