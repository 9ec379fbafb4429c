import { screen, waitFor, within } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { beforeEach, expect, test } from "vitest";
import { backend, failure, show } from "../testing/backend";
import { narrow, showSection } from "./state";
import { TestsPlace } from "./TestsPlace";

const ID = { suite: "shop", classname: "cart", test: "merges" };
const ROWS = {
  choices: [{ parameter: "owner", value: "@cart" }],
  flakiest: [
    { ...ID, flake_percent: "43.3", low_percent: "27.4", high_percent: "60.8", wasted_minutes: null },
  ],
};

function start() {
  const listed = [];
  const rust = backend({
    test_health: ({ query }) => {
      const rows = ROWS[query] ?? [];
      return {
        columns: Object.keys(rows[0] ?? {}).map((name) => ({ name })),
        rows: rows.map(Object.values),
        total: rows.length,
      };
    },
    quarantine: () => [...listed],
    test_trend: () => Promise.reject(failure("no trend")),
    add_to_quarantine: ({ request }) => {
      listed.push({
        ...ID,
        ...request,
        subject: "cart › merges",
        until: "2026-06-30",
        state: "active",
        advice: "",
        owners: [],
      });
      rust.touch("data_stamp");
      return { warnings: [] };
    },
    release_from_quarantine: () => {
      const entries = listed.splice(0);
      rust.touch("data_stamp");
      return { entries, summary: "It fails gates again." };
    },
  });
  return rust;
}

beforeEach(() => {
  showSection("flakiest");
  narrow({ owner: "" });
});

test("a filter reaches the query, and a time that is not known is not shown as zero", async () => {
  const rust = start();
  show(<TestsPlace />);
  const table = await screen.findByRole("table", { name: "Flakiest tests" });
  expect(
    within(table)
      .getAllByRole("cell")
      .map((cell) => cell.textContent)
      .slice(0, 5),
  ).toEqual(["cart › merges", "43% (27 to 61%)", "", "–", "–"]);
  await userEvent.selectOptions(screen.getByLabelText("Only the owner"), "@cart");
  await waitFor(() => expect(rust.sent("test_health").at(-1).parameters).toContainEqual(["owner", "@cart"]));
});

test("a typed reason outlives a visit elsewhere, and a release is undone with its reason and its day", async () => {
  const rust = start();
  const place = show(<TestsPlace />);
  await userEvent.click(await screen.findByText("cart › merges"));
  await userEvent.type(screen.getByLabelText("Reason"), "a race");
  place.unmount();
  show(<TestsPlace />);
  await userEvent.click(await screen.findByText("Put in quarantine"));
  await userEvent.click(await screen.findByLabelText("Release cart › merges"));
  await userEvent.click(await screen.findByText("Undo"));
  expect(rust.sent("add_to_quarantine").map(({ request }) => request)).toEqual([
    { pick: ID, reason: "a race" },
    { pick: ID, reason: "a race", until: "2026-06-30" },
  ]);
});
