import { X } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import type { Request } from "../api/client";
import { useRead } from "../api/hooks";
import type { Answer, Arrangement } from "../api/types";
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
  sort: Arrangement["sort"];
  onSort: (column: string) => void;
  summaries: string[] | undefined;
};

/** Only the pages in view are read from the result's file. */
export function Rows({
  answer: { result, columns, rows: total },
  visibleRows,
  ...rest
}: Props): ReactElement {
  const [viewed, setViewed] = useState<string | null>(null);
  const window = useRowWindow(total, visibleRows);
  // Pages overlap, so that one always covers the window.
  const start = Math.floor(window.first / PAGE) * PAGE;
  const pageAt = (from: number): Request<"page"> => ({
    result,
    rows: { start: from, end: from + PAGE + visibleRows },
  });
  const top = useRead("page", pageAt(0));
  const page = useRead("page", pageAt(start));
  const loaded = page.isPlaceholderData ? undefined : page.data;

  const sized = columns.map(({ name, kind }, index) => {
    const longest = Math.max(name.length + 1, 4, ...(top.data ?? []).map((row) => row[index]?.length ?? 0));
    return { name, isNumber: kind === "number", width: 26 + 8 * Math.min(longest, MAX_LETTERS) };
  });
  const shown = (value: string | null): ReactNode => {
    if (value === null) return <span className="null">NULL</span>;
    if (isWebAddress(value)) return <WebLink url={value}>{value}</WebLink>;
    if (value.length <= MAX_LETTERS && !value.includes("\n")) return <span title={value}>{value}</span>;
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
        cells={(row) => loaded?.[row - start]?.map(shown) ?? []}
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
