import { expect, test } from "vitest";
import { labelled, layers } from "./shading";

test("equal neighbours are one shape, and a missing value is unlike a usual one", () => {
  const rows = [{ cells: [[1, 0], [1, 0], null, [2, 7]] }, { cells: [[1, -2], null, null, [2, 7]] }];
  expect(layers({ rows }).map(({ tone, path }) => `${tone} ${path}`)).toEqual([
    "plain M0 0H2v0.92H0z",
    "plain M2 0.42H3v0.08H2zM1 1.42H3v0.08H1z",
    "worse M3 0H4v0.92H3zM3 1H4v0.92H3z",
    "better M0 1H1v0.92H0z",
  ]);
});

test("the event keeps its label beside a change of machine", () => {
  const marks = [20, 18, 5].map((column) => ({ column }));
  expect(labelled(marks, 4).map(({ column }) => column)).toEqual([20, 5]);
});
