import { expect, test } from "vitest";
import { fitted } from "./fitting";

const COLUMNS = [
  { width: 100, grows: 1 },
  { width: 50, optional: 1 },
  { width: 60, optional: 2 },
  { width: 80 },
];
const widths = (room) => fitted(COLUMNS, room).map(({ width }) => width);

test("the name takes the room that is left, and optional columns go before the last is pushed out", () => {
  expect(widths(400)).toEqual([210, 50, 60, 80]);
  expect(widths(250)).toEqual([120, 50, 80]);
  expect(widths(190)).toEqual([110, 80]);
  expect(widths(100)).toEqual([100, 80]);
});
