import { act, screen, waitFor } from "@testing-library/react";
import user from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import { useAction, useRead } from "../api/hooks";
import { ReviewForm } from "../review/ReviewForm";
import { SyncPlace } from "../sync/SyncPlace";
import { backend, failure, show } from "../testing/backend";
import { accessibilityFaults, button, later, price, source, text } from "../testing/places";
import { SourcesPlace } from "./SourcesPlace";

vi.setConfig({ testTimeout: 30_000 });

const NOTHING = { today: 0, month: 0 };
const CHARGE = {
  started_at: "2026-05-18T09:30:00Z",
  source: "ci",
  query: "q",
  estimated_bytes: 1,
  billed_bytes: 1,
  usd: 2,
};
const POLICY = {
  price: 6.25,
  per: "TB",
  approve_above: 1,
  daily_budget: null,
  monthly_budget: 50,
  spent_elsewhere: NOTHING,
};

const press = async (name) => user.click(await button(name));

function start(operations = {}) {
  const rust = backend({
    sources: () => [source("ci", "bigquery")],
    spending: () => ({ spent: NOTHING, saved_bytes: 0, saved_usd: 0, charges: [CHARGE], policy: POLICY }),
    plan_fetch: () => ({ ...price(1.4), parts: ["junit"], warnings: [], sql: [] }),
    day_of: () => "2026-05-11",
    set_budget: () => null,
    ...operations,
  });
  return { ...rust, ...show(<SourcesPlace />) };
}

test("the mirror's form is as it was left, and an edit takes its message away", async () => {
  const job = later();
  const { rerender } = start({ fetch: () => job.promise });
  await press("Mirror CI data");
  await user.type(screen.getByLabelText("Job"), "e2e");
  await press("Fetch for $1.40");
  rerender(<p />);
  job.resolve({ summary: "Fetched 5 rows." });
  rerender(<SourcesPlace />);
  await text("Fetched 5 rows.");
  expect(await accessibilityFaults()).toEqual([]);
  await user.type(screen.getByLabelText("Job"), "-aws");
  expect([screen.getByLabelText("Job").value, screen.queryByText("Fetched 5 rows.")]).toEqual([
    "e2e-aws",
    null,
  ]);
});

test("a refused fetch is priced again, and a budget's refusal goes when the budget changes", async () => {
  const rust = start({ fetch: () => Promise.reject(failure("over the budget", "budget")) });
  await press("Mirror CI data");
  const fetch = await button("Fetch for $1.40");
  rust.answers.plan_fetch = () => ({ ...price(2.8), parts: ["junit"], warnings: [], sql: [] });
  await user.click(fetch);
  await Promise.all([text("over the budget"), button("Fetch for $2.80")]);
  await user.type(screen.getByLabelText("monthly budget"), "0{Enter}");
  await waitFor(() => expect(screen.queryByText("over the budget")).toBeNull());
  expect(rust.sent("set_budget")).toEqual([{ period: "monthly", usd: 500 }]);
});

test("a card says how its last action ended, until something newer is known", async () => {
  const rust = start({
    log_in: () => Promise.reject(failure("no keyring")),
    test_source: () => "ci answers.",
  });
  await press("Sign in");
  await user.type(screen.getByLabelText("Secret"), "s{Enter}");
  await text("no keyring");
  await press("Test");
  await text(/ci answers\./);
  expect(screen.queryByText("no keyring")).toBeNull();

  const tested_at = new Date(Date.now() + 1000).toISOString();
  rust.answers.sources = () => [source("ci", "bigquery", { tested_at, problem: "it is down" })];
  await act(() => rust.touch("ledger_stamp"));
  await text(/^Failed just now: it is down/);
});

test.each(["-5", "1,5", "many"])(
  "a budget of %s is refused in words, and the old one holds",
  async (typed) => {
    const rust = start();
    const input = await screen.findByLabelText("monthly budget");
    await user.clear(input);
    await user.type(input, `${typed}{Enter}`);
    await text(`"${typed}" is not an amount of dollars, so the budget is still $50.00`);
    expect([input.getAttribute("aria-invalid"), rust.sent("set_budget")]).toEqual(["true", []]);
  },
);

test("the ledger's cost lies within the narrowest window", async () => {
  start();
  await text("Cost");
  const columns = screen.getAllByRole("columnheader");
  const upToCost = columns.slice(0, columns.findIndex((own) => own.title === "Cost") + 1);
  // A window of 900 px, less the sidebar and the page's margins.
  expect(upToCost.reduce((sum, own) => sum + Number.parseInt(own.style.width, 10), 0)).toBeLessThan(700);
});

test("a number that no pull request has is explained, and not sent", async () => {
  backend({ sources: () => [] });
  show(<ReviewForm />);
  await user.type(screen.getByLabelText("Pull request"), "99999999999999999999999");
  await text("No pull request has so large a number.");
  expect((await button("Start the review")).disabled).toBe(true);
});

test("a request that was forgotten can be brought back, and a failed price tried again", async () => {
  const remembered = { kind: "fetch", source: "ci", options: {} };
  const item = {
    name: "ci",
    kind: "remembered",
    request: "fetch ci",
    remembered,
    is_approved: true,
    problem: null,
  };
  const rust = backend({
    sync_status: () => ({ items: [item] }),
    plan_sync: () => Promise.reject(failure("cancelled", "cancelled")),
    forget_requests: () => [],
    remember: () => "ci",
  });
  show(<SyncPlace />);
  const again = await button("Price it again");
  rust.answers.plan_sync = () => ({ price: price(1.4), steps: [], refusal: null });
  await user.click(again);
  await button("Sync all for $1.40");
  await press("Forget ci");
  expect(await accessibilityFaults()).toEqual([]);
  await press("Undo");
  expect(rust.sent("remember")).toEqual([{ request: remembered }]);
});

function Probe() {
  const { mutate } = useAction("demo");
  useRead("rules", {});
  return <input type="button" value="Go" onClick={() => mutate({})} />;
}

test("any read follows the files as well as the data, and any action is sent once at a double click", async () => {
  const job = later();
  const rust = backend({ rules: () => [], demo: () => job.promise });
  show(<Probe />);
  for (const [reads, stamp] of ["data_stamp", "files_stamp", "ledger_stamp"].entries()) {
    await waitFor(() => expect(rust.sent("rules")).toHaveLength(reads + 1));
    await act(() => rust.touch(stamp));
  }
  await user.dblClick(await button("Go"));
  expect([rust.sent("demo").length, rust.sent("rules").length]).toEqual([1, 3]);
  job.resolve(null);
});
