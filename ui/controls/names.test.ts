import { expect, test } from "vitest";
import { splitter } from "./names";

const HEAD = "Comparison of hashing algorithms and caching ";

test("a long name is split where it parts from its neighbours", () => {
  const names = [`${HEAD}(md5, cached)`, `${HEAD}(sha256, cached)`, "sort"];
  expect(names.map(splitter(names))).toEqual([
    [`${HEAD}(`, "md5, cached)"],
    [`${HEAD}(`, "sha256, cached)"],
    ["sort"],
  ]);
});

test("what tells two families apart starts a piece too", () => {
  const names = ["avx", "simd"].flatMap((kind) =>
    [1, 2].map((size) => `inverse transform/${kind} inner loop/${size}`),
  );
  expect(splitter(names)(names[3])).toEqual(["inverse transform/", "simd inner loop/", "2"]);
});

test("a name like no other stays whole, even when it is listed twice", () => {
  expect(splitter([HEAD, HEAD, "Another"])(HEAD)).toEqual([HEAD]);
});

test("the last difference starts a piece though it follows soon after another", () => {
  const names = ["40", "512"].flatMap((size) =>
    [0, 1].map((align) => `CRC32/poly=IEEE/size=${size}/align=${align}-8`),
  );
  expect(splitter(names)(names[1])).toEqual(["CRC32/poly=IEEE/size=", "40/align=", "1-8"]);
});
