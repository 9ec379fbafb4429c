import { screen, waitFor, within } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test } from "vitest";
import { failure } from "../testing/backend";
import { chart, finding, run } from "../testing/records";
import { fieldValue, openWindow, press, typeIn, visit } from "../testing/window";

const side = (label) => ({ label, runs: 1 });
const result = (more = {}, findings = []) => ({
  id: "shown",
  comparison: {
    report: {
      summary: "Compared.",
      base: side("old"),
      new: side("new"),
      findings,
      notes: [],
      added: [],
      removed: [],
    },
    charts: findings.map(() => chart("Of the finding")),
  },
  other_metrics: [],
  profiles: null,
  ...more,
});
const steady = {
  id: "m",
  subject: "Same",
  title: "Same",
  metric: "time",
  levels_text: "1 s → 1 s",
  delta_text: "+0.0%",
  verdict: "No change",
};

function open(operations) {
  return openWindow(
    { place: "compare" },
    {
      runs: () => [run("a"), run("b"), run("c")],
      compare_in_full: () => result(),
      ...operations,
    },
  );
}

const submit = () =>
  userEvent.click(
    within(screen.getByRole("form", { name: "Sides" })).getByRole("button", { name: "Compare" }),
  );

async function compareNames() {
  await typeIn("Base", "old");
  await typeIn("New", "new");
  await submit();
}

test("a picked run that is removed is left out, and the page says so", async () => {
  const rust = open();
  for (const name of ["a.txt as base", "b.txt as base", "c.txt as new"]) await press(name);
  rust.answers.runs = () => [run("b"), run("c")];
  await rust.touch("data_stamp");
  await screen.findByText("Left out, as no longer stored: 1 picked run.");
  await submit();
  expect(rust.sent("compare_in_full")[0].request).toMatchObject({ base: ["b"], new: ["c"] });
});

test("a result that arrives during a visit elsewhere is there, and says when it is out of date", async () => {
  let answer = () => {};
  const rust = open({
    compare_in_full: () =>
      new Promise((resolve) => {
        answer = resolve;
      }),
  });
  await compareNames();
  await visit("Data");
  answer(result({}, [finding("Sort")]));
  await visit("Compare");
  await screen.findByText("Compared.");
  expect([fieldValue("Base"), screen.queryByText(/have changed since/)]).toEqual(["old", null]);

  rust.answers.runs = () => [run("a", { label: "new" })];
  await rust.touch("data_stamp");
  await screen.findByText(/The stored runs have changed since this result/);
  expect(screen.getByRole("button", { name: "Save to the inbox" }).disabled).toBe(true);
  await press("Swap");
  await screen.findByText(/The sides have changed since this result/);
});

test("a failure stays until the sides change", async () => {
  open({ compare_in_full: () => Promise.reject(failure("there is no label old")) });
  await compareNames();
  await visit("Data");
  await visit("Compare");
  await screen.findByText("there is no label old");
  await typeIn("Base", "er");
  expect(screen.queryByText("there is no label old")).toBeNull();
});

test("a metric without a finding has its row and its chart", async () => {
  open({
    compare_in_full: () => result({ other_metrics: [steady] }, [finding("Sort")]),
    metric_chart: ({ comparison, metric }) => chart(`Of ${metric} in ${comparison}`),
  });
  await compareNames();
  await screen.findByText("Of the finding");
  await press("Same");
  await screen.findByText("Of m in shown");
  expect(screen.queryByText("Of the finding")).toBeNull();
});

test("profiles without a finding are shown by cost, and a type that fails leaves the choice", async () => {
  const cost = { delta: 20, is_noise: false, delta_text: "3×" };
  const row = { name: "lookup", delta: 0, is_noise: true, delta_text: "+0 pt", cost };
  const sample_types = ["cpu/nanoseconds", "inuse/bytes"];
  const rust = open({
    compare_in_full: () => result({ profiles: ["held base", "held new"] }),
    flame: ({ pair }) =>
      pair.sample_type === sample_types[1]
        ? Promise.reject(failure("a side has no usable total"))
        : { title: "cpu", sample_type: sample_types[0], sample_types, frames: [], has_stacks: true },
    ranked_functions: () => [row],
  });
  await compareNames();
  expect((await screen.findByText("3×")).className).toBe("worse");
  expect(rust.sent("ranked_functions")[0]).toMatchObject({ by_cost: true, pair: { base: "held base" } });

  await userEvent.selectOptions(screen.getByLabelText("Sample type"), sample_types[1]);
  await screen.findByText("a side has no usable total");
  await userEvent.selectOptions(screen.getByLabelText("Sample type"), sample_types[0]);
  await screen.findByText("3×");
});

test("a side takes one file, and several are refused", async () => {
  const rust = open({ pick: () => ["/a.txt", "/b.txt"] });
  await press("File as Base");
  await screen.findByText(/A side is one file or one folder/);
  rust.answers.pick = () => ["/a.txt"];
  await press("File as Base");
  await waitFor(() => expect(fieldValue("Base")).toBe("/a.txt"));
});
