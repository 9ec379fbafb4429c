import type { CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { PostgreSQL, sql } from "@codemirror/lang-sql";
import type { Extension } from "@codemirror/state";

type Schema = Record<string, string[]>;

/** The columns of every table that the text names. */
function columnsInReach(text: string, schema: Schema): string[] {
  const words = new Set(text.toLowerCase().split(/\W+/));
  const named = Object.entries(schema).filter(([table]) => words.has(table.toLowerCase()));
  return [...new Set(named.flatMap(([, columns]) => columns))];
}

/** SQL that completes keywords, tables and columns. The library alone offers a column only after `table.`. */
export function completing(schema: Schema): Extension {
  const bareColumns = (context: CompletionContext): CompletionResult | null => {
    const word = context.matchBefore(/[\w.]+/);
    if (!word || word.text.includes(".")) return null;
    const columns = columnsInReach(context.state.doc.toString(), schema);
    return { from: word.from, options: columns.map((label) => ({ label, boost: 1 })), validFor: /^\w*$/ };
  };
  return [
    sql({ dialect: PostgreSQL, schema, upperCaseKeywords: true }),
    PostgreSQL.language.data.of({ autocomplete: bareColumns }),
  ];
}
