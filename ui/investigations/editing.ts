// Edits that reach beyond one cell.
import { call } from "../api/client";
import type { Parameter } from "../api/types";
import type { Draft } from "./draft";
import type { KeyedCell } from "./reconcile";

/** The cells and the prose that read it follow. Throws where the name cannot be had. */
export async function renameCell(draft: Draft, key: number, to: string): Promise<void> {
  const before = draft.state.get().cells;
  const index = before.findIndex((own) => own.key === key);
  if (index < 0) return;
  const [written, shown] = await Promise.all(
    [draft.investigation, draft.shown].map((investigation) =>
      call("rename_cell", { investigation, index, to }),
    ),
  );
  const renamed = (own: KeyedCell): KeyedCell => {
    const at = before.findIndex((old) => old.key === own.key);
    const [cell, ran] = [written?.cells[at], shown?.cells[at]];
    if (cell && before[at]?.cell === own.cell)
      return { ...own, cell, ran: own.ran !== undefined && ran?.kind === "sql" ? ran.sql : undefined };
    // What was typed meanwhile stays.
    return own.key === key && "name" in own.cell ? { ...own, cell: { ...own.cell, name: to || null } } : own;
  };
  draft.edit(({ cells }) => ({ cells: cells.map(renamed) }));
}

export function parameterOf(parameters: Parameter[], text: string): Parameter | undefined {
  return parameters.find(({ name }) => `@${name}`.toLowerCase() === text.toLowerCase());
}

/** The SQL about the same pull request follows, through a parameter that they then share. */
export function setReviewNumber(draft: Draft, key: number, pr: string): void {
  draft.edit(({ parameters, cells }) => {
    const review = cells.find((own) => own.key === key)?.cell;
    if (review?.kind !== "review") return {};
    const shared = parameterOf(parameters, review.pr);
    if (shared)
      return {
        parameters: parameters.map((own) => (own === shared ? { ...own, default: pr || null } : own)),
      };
    const name = parameterOf(parameters, "@pr") ? `pr_${review.pr}` : "pr";
    const bound = (sql: string): string =>
      sql.replace(/(\bpr\s*=\s*)(\d+)\b/gi, (all, start, old) =>
        old === review.pr ? `${start}@${name}` : all,
      );
    const isShared = cells.some(({ cell }) => cell.kind === "sql" && bound(cell.sql) !== cell.sql);
    const changed = (own: KeyedCell): KeyedCell => {
      if (own.key === key) return { ...own, cell: { ...review, pr: isShared ? `@${name}` : pr } };
      if (own.cell.kind !== "sql") return own;
      return { ...own, cell: { ...own.cell, sql: bound(own.cell.sql) }, ran: own.ran && bound(own.ran) };
    };
    const added: Parameter = {
      name,
      kind: "int",
      is_list: false,
      choices: [],
      default: pr || null,
      label: "",
    };
    return { cells: cells.map(changed), parameters: isShared ? [...parameters, added] : parameters };
  });
}
