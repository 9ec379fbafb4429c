import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { schedule } from "./schedule";

const MINUTE = 60_000;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("it syncs at once and at each interval, until it is stopped", () => {
  const sync = vi.fn();
  const stop = schedule(15, sync);
  vi.advanceTimersByTime(44 * MINUTE);
  expect(sync).toHaveBeenCalledTimes(3);
  stop();
  vi.advanceTimersByTime(60 * MINUTE);
  expect(sync).toHaveBeenCalledTimes(3);
});

test("without an interval it syncs once", () => {
  const sync = vi.fn();
  schedule(0, sync);
  vi.advanceTimersByTime(600 * MINUTE);
  expect(sync).toHaveBeenCalledTimes(1);
});

test("a machine that wakes after a night syncs once, and soon", () => {
  const sync = vi.fn();
  schedule(60, sync);
  vi.setSystemTime(Date.now() + 600 * MINUTE);
  vi.advanceTimersByTime(MINUTE);
  expect(sync).toHaveBeenCalledTimes(2);
});
