function widest_trip_range(altitudes) {
  let best = 0;
  let trip = [];
  for (const altitude of altitudes.concat(0)) {
    if (altitude > 0) {
      trip.push(altitude);
    } else if (trip.length > 0) {
      const top = Math.max(...trip);
      const bottom = Math.min(...trip);
      best = Math.max(best, top - bottom);
      trip = [];
    }
  }
  return best;
}
