import { cleanup, configure } from "@testing-library/react";
import { afterEach, vi } from "vitest";
import { cache } from "../api/hooks";
import { resetKept } from "../api/kept";

// jsdom lays nothing out, so it lacks what measures or scrolls.
globalThis.ResizeObserver ??= class {
  observe() {}
  unobserve() {}
  disconnect() {}
};
globalThis.matchMedia ??= () => ({ matches: false, addEventListener() {}, removeEventListener() {} });
Element.prototype.scrollIntoView ??= () => {};

// Only a test that is going to fail waits this long, however busy the machine is.
configure({ asyncUtilTimeout: 15_000 });
vi.setConfig({ testTimeout: 90_000 });

afterEach(() => {
  cleanup();
  cache.clear();
  resetKept();
});
