import { expect, test } from "vitest";
import { eventOf, filtered, inboxRows, listedEvents, needsALook, neighbour } from "./listing";

const shared = { triage: "open", evidence: [], at: { time: "2026-05-02T23:30:00Z" } };
const finding = (id, more = {}) => ({
  finding: { ...shared, id, signal: "benchmark", tags: {}, commit_details: [], ...more },
});
const event = (id, section, more = {}) => ({
  ...shared,
  id,
  section,
  findings: [`${id}-finding`],
  commits: [],
  ...more,
});

const all = listedEvents({
  events: [
    event("slow", "attention", {
      title: "Checkout got slower",
      at: { time: "2026-05-18T09:00:00Z" },
      commits: [{ commit: "9f3c1ab77", subject: "Drop the price cache", author: "runner-bot", reasons: [] }],
    }),
    event("known", "attention", { triage: "expected", triage_note: "the new codec" }),
    event("cpu", "machine", { size_text: "-18%" }),
    event("fast", "improvement"),
  ],
  findings: [
    finding("slow-finding", { subject: "shop.BenchmarkLargeCart", triage_note: "see the ticket" }),
    finding("known-finding"),
    finding("cpu-finding"),
    finding("fast-finding", { signal: "test" }),
  ],
});
const ids = (filters) =>
  filtered(all, { state: "all", signal: "all", search: "", ...filters }).map(({ event }) => event.id);
const open = filtered(all, { state: "open", signal: "all", search: "" });

test("the filter finds what a row or its page shows", () => {
  const searches = ["CHECKOUT slower", "18 May", "2026-05-18", "9f3c1ab", "price cache", "runner-bot"];
  for (const search of [...searches, "largecart", "ticket"])
    expect(ids({ search }), search).toEqual(["slow"]);
  expect(ids({ search: "codec" })).toEqual(["known"]);
  expect(ids({ search: "8 May" })).toEqual([]);
  expect(ids({ search: "undefined" })).toEqual([]);
  expect([ids({ state: "closed" }), ids({ signal: "test" })]).toEqual([["known"], ["fast"]]);
});

test("an empty section has no heading, and a folded one only its count", () => {
  const shown = (isOpen) => inboxRows(open, () => isOpen).map((row) => row.heading ?? row.key);
  expect(shown(false)).toEqual(["Needs a look", "slow", "Probably the machines", "cpu", "1 improvement"]);
  expect(shown(true).slice(4)).toEqual(["1 improvement", "fast"]);
  expect(all.map(({ event }) => needsALook(event))).toEqual([true, false, false, false]);
});

test("j and k skip what is hidden, and go on from an event that was just closed", () => {
  const rows = inboxRows(open, () => false);
  const from = (id) => [-1, 1].map((step) => neighbour(all, rows, id, step));
  expect(from("slow")).toEqual([undefined, "cpu"]);
  expect(from("known")).toEqual(["slow", "cpu"]);
  expect(from("cpu")).toEqual(["slow", undefined]);
});

test("a link to a finding leads to its event, and one to what is gone leads nowhere", () => {
  expect(["cpu", "cpu-finding", "gone"].map((item) => eventOf(all, item)?.event.id)).toEqual([
    "cpu",
    "cpu",
    undefined,
  ]);
});
