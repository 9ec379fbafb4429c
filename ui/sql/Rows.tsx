import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import { call } from "../api/client";
import type { Answer, Arrangement, Failure } from "../api/types";
import { IconButton } from "../controls/Button";
import { CopyButton } from "../controls/CopyButton";
import { FailureNote } from "../controls/FailureNote";
import { isWebAddress, WebLink } from "../controls/WebLink";
import { Grid } from "./Grid";
import { useRowWindow } from "./rowWindow";

const PAGE = 200;
const MAX_LETTERS = 70;

type Props = {
  answer: Answer;
  label: string;
  visibleRows: number;
  /** As on a cell's fence. */
  formats: string;
  sort: Arrangement["sort"];
  onSort: (column: string) => void;
  summaries: string[] | undefined;
};

type Value = string | null;
type Page = { exact: Value[][]; readable: Value[][] };

/** Rust words the numbers, so that they read here as they do in a report. */
function usePage(
  { result, columns }: Answer,
  start: number,
  end: number,
  formats: string,
): UseQueryResult<Page, Failure> {
  return useQuery<Page, Failure>({
    queryKey: ["page", result, start, end, formats],
    queryFn: async ({ signal }) => {
      const exact = await call("page", { result, rows: { start, end } }, signal);
      const hasFractions = exact.some((row) =>
        row.some((value, at) => columns[at]?.kind === "number" && value?.includes(".")),
      );
      if (!hasFractions && formats === "") return { exact, readable: exact };
      return { exact, readable: await call("readable_rows", { columns, rows: exact, formats }, signal) };
    },
    placeholderData: keepPreviousData,
  });
}

/** Only the pages in view are read from the result's file. */
export function Rows({ answer, visibleRows, formats, ...rest }: Props): ReactElement {
  const { columns, rows: total } = answer;
  const [viewed, setViewed] = useState<string | null>(null);
  const window = useRowWindow(total, visibleRows);
  // Pages overlap, so that one always covers the window.
  const start = Math.floor(window.first / PAGE) * PAGE;
  const top = usePage(answer, 0, PAGE + visibleRows, formats);
  const page = usePage(answer, start, start + PAGE + visibleRows, formats);
  const loaded = page.isPlaceholderData ? undefined : page.data;

  const sized = columns.map(({ name, kind }, index) => {
    const longest = Math.max(
      name.length + 1,
      4,
      ...(top.data?.readable ?? []).map((row) => row[index]?.length ?? 0),
    );
    return { name, isNumber: kind === "number", width: 26 + 8 * Math.min(longest, MAX_LETTERS) };
  });
  const shown = (value: Value, exact: Value | undefined): ReactNode => {
    if (value === null) return <span className="null">NULL</span>;
    if (isWebAddress(value)) return <WebLink url={value}>{value}</WebLink>;
    if (value.length <= MAX_LETTERS && !value.includes("\n"))
      return <span title={exact ?? value}>{value}</span>;
    return (
      <button type="button" className="long clip" title="Show all of it" onClick={() => setViewed(value)}>
        {value.slice(0, 300)}
      </button>
    );
  };
  return (
    <>
      <Grid
        {...rest}
        columns={sized}
        total={total}
        window={window}
        cells={(row) =>
          loaded?.readable[row - start]?.map((value, at) => shown(value, loaded.exact[row - start]?.[at])) ??
          []
        }
      />
      <FailureNote failure={page.error} />
      {viewed !== null && (
        <section className="viewer" aria-label="Whole text">
          <pre className="grow">{viewed}</pre>
          <CopyButton text={async () => viewed}>Copy</CopyButton>
          <IconButton icon={X} label="Close the text" onClick={() => setViewed(null)} />
        </section>
      )}
    </>
  );
}
