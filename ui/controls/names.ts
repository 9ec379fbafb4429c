/** A shorter name is seldom cut. */
const MIN_LETTERS = 30;
/** A shorter piece would be all ellipsis. */
const MIN_PIECE = 10;
/** The last difference is worth a shorter piece before it. */
const MIN_LAST_GAP = 5;
const MAX_PIECES = 4;

/** Where each word starts: after a separator, or at a capital. */
function wordStarts(name: string): number[] {
  const starts = name.matchAll(/(?<=[^\p{L}\p{N}])[\p{L}\p{N}]|(?<=\p{Ll})\p{Lu}/gu);
  return [0, ...[...starts].map(({ index }) => index), name.length];
}

/**
 * Gives what splits one of `names` before each word at which it parts from another.
 * Each piece can then lose its end, and the name still differs from its neighbours.
 */
export function splitter(names: string[]): (name: string) => string[] {
  const next = new Map<string, Set<string>>();
  for (const name of names) {
    const starts = wordStarts(name);
    for (const [index, start] of starts.entries()) {
      const head = name.slice(0, start);
      next.set(head, (next.get(head) ?? new Set<string>()).add(name.slice(start, starts[index + 1])));
    }
  }
  return (name) => {
    if (name.length < MIN_LETTERS) return [name];
    const partings = wordStarts(name).filter(
      (start) => start < name.length && (next.get(name.slice(0, start))?.size ?? 0) > 1,
    );
    const cuts = [0];
    for (const start of partings) {
      const gap = start - (cuts.at(-1) ?? 0);
      if (gap >= (cuts.length > 1 && start === partings.at(-1) ? MIN_LAST_GAP : MIN_PIECE)) cuts.push(start);
    }
    cuts.splice(1, cuts.length - MAX_PIECES);
    return cuts.map((start, index) => name.slice(start, cuts[index + 1]));
  };
}
