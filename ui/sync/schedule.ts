/** Calls `sync` now, and then every so many minutes unless that is 0. Gives what stops it. */
export function schedule(minutes: number, sync: () => void): () => void {
  sync();
  if (minutes === 0) return () => {};
  // A timer stands still while the machine sleeps, so the clock decides.
  let last = Date.now();
  const timer = setInterval(() => {
    if (Date.now() - last < minutes * 60_000) return;
    last = Date.now();
    sync();
  }, 10_000);
  return () => clearInterval(timer);
}
