// A stand-in for the Rust side, so that a component's state can be tested without the window.
import { QueryClientProvider } from "@tanstack/react-query";
import { mockIPC, mockWindows } from "@tauri-apps/api/mocks";
import { render } from "@testing-library/react";
import { cache } from "../api/hooks";

/**
 * Answers each operation with the function of its name, and fails any other.
 * `sent(name)` lists the requests that an operation has had, and `touch(stamp)` changes a stamp of the status.
 */
export function backend(operations) {
  const status = { name: "test", data_stamp: "0", files_stamp: "0", ledger_stamp: "0", offline: false };
  const answers = { status: () => ({ ...status }), ...operations };
  const calls = [];
  mockWindows("main");
  mockIPC(
    (command, payload) => {
      const [name, request] = command === "call" ? [payload.operation, payload.request] : [command, payload];
      calls.push({ name, request });
      if (!answers[name]) throw failure(`the test has no answer to ${name}`, "other");
      return answers[name](request);
    },
    { shouldMockEvents: true },
  );
  return {
    answers,
    sent: (name) => calls.filter((call) => call.name === name).map((call) => call.request),
    touch: (stamp) => {
      status[stamp] += "0";
      return cache.invalidateQueries({ queryKey: ["status"] });
    },
  };
}

export function failure(message, kind = "input") {
  return { kind, message, help: null, position: null, sql: null };
}

export function show(element) {
  return render(element, {
    wrapper: ({ children }) => <QueryClientProvider client={cache}>{children}</QueryClientProvider>,
  });
}
