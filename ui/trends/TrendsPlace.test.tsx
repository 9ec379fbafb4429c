import { screen, waitFor, within } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import { go } from "../shell/route";
import { chart, finding, inbox } from "../testing/records";
import { fieldValue, openWindow, press, typeIn, visit } from "../testing/window";
import { keyOf } from "./SeriesList";

// jsdom has no canvas.
vi.mock("./TrendChart", () => ({ TrendChart: () => null }));

const of = (subject) => ({ signal: "benchmark", subject, metric: "time", place: {} });
const point = {
  value: 1.04127,
  adjusted: null,
  level: 1.042,
  low: 1.041,
  high: 1.043,
  time: "2026-05-18T09:30:00Z",
  source: "a.txt",
  run_id: "a",
};
const mark = (id) => ({ finding: id, point: 0, change: "regression", summary: `The change ${id}` });
const RULE = { metric: "time", min_effect: 8, critical_effect: 30, better: "higher", mute: false };

function open(subject = "parse") {
  const rules = new Map([
    ["parse", RULE],
    ["s*", { ...RULE, min_effect: 2 }],
  ]);
  const rust = openWindow(
    { place: "trends", item: keyOf(of(subject)) },
    {
      first_series: ({ search }) => ({
        unlisted: 0,
        entries: ["parse", "sort"]
          .filter((name) => name.includes(search))
          .map((title) => ({ ...of(title), title, variant: {} })),
      }),
      trend: (request) => ({
        ...request,
        unit: "s",
        summary: `History of ${request.of.subject}`,
        points: [point],
        marks: [mark("parse-finding"), mark("muted")],
      }),
      inbox: () => inbox("other", "parse"),
      finding: ({ id }) => ({ finding: finding(id), chart: chart("") }),
      rules: () => [...rules],
      set_rule: ({ pattern, rule }) => void rules.set(pattern, rule),
    },
  );
  return { rules, rust };
}

test("saving a rule changes only what was edited, also under a name that is typed", async () => {
  const { rules, rust } = open();
  await waitFor(() => expect(fieldValue("Finding from %")).toBe("8"));
  await typeIn("Critical from %", "0");
  await visit("Data");
  await visit("Trends");
  await press("Save the rule");
  await screen.findByText(/Saved the rule for parse/);
  expect(rules.get("parse")).toEqual({ ...RULE, critical_effect: 300 });

  await rust.touch("data_stamp");
  await userEvent.clear(screen.getByRole("textbox", { name: "Name" }));
  await typeIn("Name", "s*");
  await userEvent.click(screen.getByLabelText("Mute"));
  await press("Save the rule");
  await waitFor(() => expect(rules.get("s*")).toEqual({ ...RULE, min_effect: 2, mute: true }));
});

test("a removed rule says what it was, and is brought back", async () => {
  const { rules } = open();
  await press("Remove the rule for parse");
  await screen.findByText(/Removed the rule for parse. It was: for time, a finding from 8%/);
  expect(rules.get("parse").min_effect).toBeNull();
  await press("Undo");
  await waitFor(() => expect(rules.get("parse")).toEqual(RULE));
});

test("only a change that the inbox has leads there, and to its own event", async () => {
  open();
  const row = (await screen.findByText("The change muted")).parentElement;
  await within(row).findByText("Not in the inbox");
  await press("Evidence");
  await screen.findByRole("heading", { name: "parse got slower" });
});

test("a search without a match empties the pane, and hides no series that a link names", async () => {
  open();
  await screen.findByText("History of parse");
  await typeIn("Find a series", "nowhere");
  await screen.findByText("No benchmark or test has these words.");
  expect(screen.queryByText("History of parse")).toBeNull();

  await visit("Data");
  go({ place: "trends", item: keyOf(of("sort")) });
  await screen.findByText("History of sort");
  expect(fieldValue("Find a series")).toBe("nowhere");
});

test("a point has the digits that its normal band needs", async () => {
  open();
  expect((await screen.findByText(/^1\.04\d* s$/)).textContent).toBe("1.0413 s");
});
