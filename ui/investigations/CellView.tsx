import {
  ArrowDown,
  ArrowUp,
  ChevronRight,
  ChevronsDownUp,
  CopyPlus,
  Eye,
  Info,
  Pin,
  Trash2,
} from "lucide-react";
import { type ReactElement, useState } from "react";
import { call } from "../api/client";
import { useAction } from "../api/hooks";
import type { Cell } from "../api/types";
import { IconButton } from "../controls/Button";
import { CopyButton } from "../controls/CopyButton";
import { ShownPin } from "../controls/ExportButton";
import { FailureNote } from "../controls/FailureNote";
import { ProfileCell } from "../profiles/ProfileCell";
import { ReviewCell } from "../review/ReviewCell";
import { HeatMapCell } from "../trends/HeatMapCell";
import { TrendCell } from "../trends/TrendCell";
import { deleteCell, duplicateCell, moveCell, moveOn, onCellKey } from "./arranging";
import { ChartCell } from "./ChartCell";
import { headline, isHeatMap, nameOf, option, isCollapsed as startsCollapsed } from "./cellOptions";
import type { Draft } from "./draft";
import { parameterOf, setReviewNumber } from "./editing";
import { FindingsCell } from "./FindingsCell";
import { Frozen } from "./Frozen";
import { ProseCell } from "./ProseCell";
import { Provenance } from "./Provenance";
import { ReaderOptions } from "./ReaderOptions";
import type { KeyedCell } from "./reconcile";
import { type Planned, runnable, useRunning } from "./running";
import { TableCell } from "./TableCell";

type Props = { name: string; draft: Draft; own: KeyedCell; at: number; planned: Planned | undefined };

function hasQuestion(cell: Cell | undefined): boolean {
  if (cell?.kind === "sql") return cell.sql.trim() !== "";
  return cell?.kind === "query" ? cell.query !== "" : cell?.kind === "chart" || cell?.kind === "findings";
}

/** Any cell, with its tools and its pin. */
export function CellView({ name, draft, own, at, planned }: Props): ReactElement {
  const [{ key, cell }, { cells, parameters }] = [own, draft.state.get()];
  const [showsOptions, setShowsOptions] = useState(false);
  const isCollapsed = startsCollapsed(own);
  const needs = planned?.plan.needs ?? [];
  const [showsOrigin, setShowsOrigin] = useState(false);
  const isPinned = option(cell, "pin") !== undefined;
  const isAsked = hasQuestion(planned?.investigation.cells[planned.index]);
  const running = useRunning(
    planned,
    !isCollapsed && (isPinned || (needs.length === 0 && (isAsked || showsOrigin))),
  );
  const setPin = (id: string): void => draft.setPin(key, id);
  const pinning = useAction("pin_cell", setPin);
  const { result } = running;
  const shared = {
    onChange: (changed: Cell) => draft.editCell(key, () => changed),
    onDone: () => moveOn(draft, at),
  };
  const asMarkdown = (): Promise<string> =>
    call("cell_markdown", { name, investigation: draft.shown, index: at });
  const resolved = planned?.plan.resolved;

  const body = (): ReactElement | null => {
    if (cell.kind === "sql" || cell.kind === "query")
      return <TableCell {...{ cell, draft, at, planned, running, asMarkdown }} {...shared} />;
    if (cell.kind === "chart")
      return (
        <ChartCell
          cell={cell}
          tables={cells.flatMap((other) => nameOf(other.cell) ?? [])}
          running={running}
          {...shared}
        />
      );
    if (isPinned && result?.is_pinned)
      return (
        <ShownPin value={option(cell, "pin")}>
          <Frozen key={option(cell, "pin")} shown={result.shown} title={headline(resolved ?? cell)} />
        </ShownPin>
      );
    if (isPinned && !result && !running.failure) return null;
    switch (cell.kind) {
      case "prose":
        return <ProseCell cell={cell} planned={planned} {...shared} />;
      case "findings":
        return <FindingsCell cell={cell} running={running} {...shared} />;
      case "profile":
        return (
          <ProfileCell
            cell={cell}
            resolved={resolved?.kind === "profile" ? resolved : undefined}
            {...shared}
          />
        );
      case "trend": {
        const View = isHeatMap(cell) ? HeatMapCell : TrendCell;
        return <View cell={cell} resolved={resolved?.kind === "trend" ? resolved : undefined} {...shared} />;
      }
      case "review":
        return (
          <ReviewCell
            cell={cell}
            resolved={resolved?.kind === "review" ? resolved : undefined}
            number={
              parameterOf(parameters, cell.pr) ? (parameterOf(parameters, cell.pr)?.default ?? "") : cell.pr
            }
            onNumber={(pr) => setReviewNumber(draft, key, pr)}
          />
        );
    }
  };
  const pin = (): void => {
    draft.view(key, { ran: undefined });
    pinning.mutate({ investigation: runnable(draft.state.get()), index: at });
  };

  return (
    <section
      className="cell"
      aria-label={`Cell ${at + 1}`}
      data-cell={key}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the cell's own keys need it to have the focus
      tabIndex={0}
      onKeyDown={(event) => onCellKey(event, draft, at)}
    >
      {!isCollapsed && result && planned && (result.is_pinned || showsOrigin) && (
        <Provenance key={option(cell, "pin")} result={result} planned={planned} onUnpin={() => setPin("")} />
      )}
      {showsOptions && <ReaderOptions cell={cell} onChange={shared.onChange} />}
      {isCollapsed ? (
        <button
          type="button"
          className="collapsed muted"
          aria-expanded={false}
          onClick={() => draft.view(key, { isCollapsed: false })}
        >
          <ChevronRight size={14} aria-hidden /> <span className="clip">{headline(cell)}</span>
          {option(cell, "hide") === "all" && <small>hidden from readers</small>}
        </button>
      ) : (
        body()
      )}
      {!isCollapsed && isAsked && !isPinned && needs.length > 0 && (
        <p className="card-body muted">It waits for {needs.map((name) => `@${name}`).join(" and ")}.</p>
      )}
      <FailureNote failure={pinning.error} />
      {result && result.notes.length > 0 && <p className="caution">{result.notes.join("\n")}</p>}
      <div className="cell-tools">
        {cell.kind !== "prose" && (
          <>
            <IconButton
              icon={Pin}
              label={isPinned ? "Unpin the result" : "Pin the result"}
              aria-pressed={isPinned}
              onClick={isPinned ? () => setPin("") : pin}
            />
            <IconButton
              icon={Eye}
              label="How readers see it"
              aria-pressed={showsOptions}
              onClick={() => setShowsOptions(!showsOptions)}
            />
            <IconButton
              icon={Info}
              label="Where it came from"
              aria-pressed={showsOrigin}
              onClick={() => setShowsOrigin(!showsOrigin)}
            />
          </>
        )}
        <CopyButton asIcon text={asMarkdown}>
          Copy the cell as Markdown
        </CopyButton>
        <IconButton
          icon={ChevronsDownUp}
          label="Collapse cell"
          onClick={() => draft.view(key, { isCollapsed: !isCollapsed })}
        />
        <IconButton
          icon={ArrowUp}
          label="Move up"
          disabled={at === 0}
          onClick={() => moveCell(draft, at, -1)}
        />
        <IconButton
          icon={ArrowDown}
          label="Move down"
          disabled={at === cells.length - 1}
          onClick={() => moveCell(draft, at, 1)}
        />
        <IconButton icon={CopyPlus} label="Duplicate cell" onClick={() => duplicateCell(draft, at)} />
        <IconButton icon={Trash2} label="Delete cell" onClick={() => deleteCell(draft, at)} />
      </div>
    </section>
  );
}
