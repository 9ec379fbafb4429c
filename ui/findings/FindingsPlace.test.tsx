import { screen, waitFor } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test } from "vitest";
import { failure } from "../testing/backend";
import { chart, finding, inbox } from "../testing/records";
import { fieldValue, openWindow, press, typeIn, visit } from "../testing/window";

function open(item, operations = {}) {
  const stored = inbox("checkout", "search");
  const rust = openWindow(
    { place: "findings", item },
    {
      inbox: () => structuredClone(stored),
      finding: ({ id }) => ({ finding: finding(id), chart: chart("") }),
      ...operations,
    },
  );
  return { stored, rust };
}

const heading = () => screen.queryByRole("heading", { level: 1 })?.textContent.trim();

test("the event that was shown for being first stays when a decision closes it", async () => {
  const { stored, rust } = open(undefined, {
    triage_events: ({ triage }) => {
      Object.assign(stored.events[0], { triage: triage.state, triage_note: triage.note });
      return { summary: "Marked." };
    },
  });
  await press(/^Decide on the event/);
  await userEvent.selectOptions(screen.getByRole("combobox", { name: "Decision" }), "expected");
  await typeIn("Note", "the new codec{Enter}");
  await rust.touch("data_stamp");
  await screen.findByText(/the new codec/);
  expect(heading()).toBe("checkout got slower");
  expect(rust.sent("triage_events").map(({ ids }) => ids)).toEqual([["checkout"]]);
});

test("a note that follows a decision sends no state", async () => {
  const { rust } = open("search-finding", { triage: () => [], annotate: () => null });
  await userEvent.selectOptions(await screen.findByRole("combobox", { name: "Triage" }), "expected");
  await typeIn("Triage note", "agreed{Enter}");
  await waitFor(() =>
    expect(rust.sent("annotate")).toEqual([{ id: "search-finding", note: "agreed", link: null }]),
  );
  expect(rust.sent("triage").map(({ triage }) => triage.state)).toEqual(["expected"]);
});

test("a note typed before Ctrl+2 is saved, and later follows the workspace", async () => {
  const { stored, rust } = open("search-finding", { annotate: () => null });
  await typeIn("Triage note", "a slow runner{Control>}2{/Control}");
  await screen.findByText("No history yet");
  await waitFor(() => expect(rust.sent("annotate").map(({ note }) => note)).toEqual(["a slow runner"]));
  await visit("Findings");
  expect(fieldValue("Triage note")).toBe("a slow runner");

  stored.findings[1].finding.triage_note = "edited in the file";
  await rust.touch("data_stamp");
  await waitFor(() => expect(fieldValue("Triage note")).toBe("edited in the file"));
});

test("a link that is refused stays in its field with the reason", async () => {
  open("search-finding", { annotate: () => Promise.reject(failure("the link is not a web address")) });
  await typeIn("Triage link", "TICKET-7");
  await visit("Trends");
  await visit("Findings");
  await screen.findByText("the link is not a web address");
  expect(fieldValue("Triage link")).toBe("TICKET-7");
});

test("no other event takes the place of one that is not in the inbox", async () => {
  open("muted-finding");
  await screen.findByText("This is not in the inbox");
  expect(heading()).toBeUndefined();
  await press("Show the first event");
  expect(heading()).toBe("checkout got slower");
});

test("a filter without a match empties the pane, and is there after a visit elsewhere", async () => {
  open("search");
  await typeIn("Filter", "nowhere");
  await visit("Trends");
  await visit("Findings");
  await screen.findByText("No event fits these filters.");
  expect([heading(), fieldValue("Filter")]).toEqual([undefined, "nowhere"]);
});

test("the inbox is filtered by owner", async () => {
  const { stored, rust } = open();
  await waitFor(() => expect(heading()).toBe("checkout got slower"));
  expect(screen.queryByRole("combobox", { name: "Owner" })).toBeNull();
  stored.events[1].owners = ["@shop/search"];
  await rust.touch("data_stamp");
  await userEvent.selectOptions(await screen.findByRole("combobox", { name: "Owner" }), "@shop/search");
  expect(heading()).toBe("search got slower");
});
