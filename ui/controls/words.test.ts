import { expect, test } from "vitest";
import { digitsFor, withoutFolders } from "./words";

test("paths lose their folders, and branches and addresses keep their slashes", () => {
  expect(withoutFolders("import /ci/out/a.txt ../b/ C:\\out\\c.txt")).toBe("import a.txt b/ c.txt");
  const whole = "compare feature/cache with https://example.com/data.js";
  expect(withoutFolders(whole)).toBe(whole);
});

test("a value has three digits, and more where its neighbours are close", () => {
  expect([digitsFor(412, 20), digitsFor(1.04, 0.002), digitsFor(1.04, 0), digitsFor(0, 1)]).toEqual([
    3, 4, 3, 3,
  ]);
});
