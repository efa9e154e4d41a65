function widest_trip_range(altitudes) {
  let best = 0;
  let trip = [];
  for (const altitude of altitudes.concat(0)) {
    if (altitude > 0) {
      trip.push(altitude);
    } else if (trip.length > 0) {
      const top = trip.reduce((a, b) => Math.max(a, b));
      const bottom = trip.reduce((a, b) => Math.min(a, b));
      best = Math.max(best, top - bottom);
      trip = [];
    }
  }
  return best;
}
