import { cleanup } from "@testing-library/react";
import { afterEach } from "vitest";
import { cache } from "../api/hooks";

// jsdom lays nothing out, so it lacks what measures or scrolls.
globalThis.ResizeObserver ??= class {
  observe() {}
  unobserve() {}
  disconnect() {}
};
globalThis.matchMedia ??= () => ({ matches: false, addEventListener() {}, removeEventListener() {} });
Element.prototype.scrollIntoView ??= () => {};

afterEach(() => {
  cleanup();
  cache.clear();
});
