const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** A name such as `client_time` stays as it is. */
export function capitalised(text: string): string {
  return /^\w*_/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
}

/** As `18 May 2026`, in UTC. */
export function day(time: string): string {
  const date = new Date(time);
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]} ${date.getUTCFullYear()}`;
}

/** As `2026-05-18 09:30`, in UTC. */
export function minute(time: string): string {
  return time.slice(0, 16).replace("T", " ");
}

export function age(time: string, now: number = Date.now()): string {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return `${minutes < 48 * 60 ? count(Math.floor(minutes / 60), "hour") : count(Math.floor(minutes / 1440), "day")} ago`;
}

export function shortCommit(commit: string): string {
  return /^[0-9a-f]{12,}$/i.test(commit) ? commit.slice(0, 7) : commit;
}

export function dollars(usd: number): string {
  return usd > 0 && usd < 0.005 ? "under $0.01" : `$${usd.toFixed(2)}`;
}

export function size(bytes: number): string {
  return quantity(bytes, "B");
}

/** A value in a base unit, in the multiple that suits it, as `412 ms`. */
export function quantity(value: number, unit: string, digits = 3): string {
  const prefixes = unit === "s" ? ["n", "µ", "m", ""] : ["", "k", "M", "G", "T"];
  const lowest = unit === "s" ? -3 : 0;
  const fitting = value === 0 || unit === "%" ? 0 : Math.floor(Math.log10(Math.abs(value) / 0.9995) / 3);
  const power = Math.min(Math.max(fitting, lowest), lowest + prefixes.length - 1);
  const [number, prefix] = [Number((value / 1000 ** power).toPrecision(digits)), prefixes[power - lowest]];
  if (unit === "%") return `${number}%`;
  return /^(s|B|B\/s)$/.test(unit) ? `${number} ${prefix}${unit}` : `${number}${prefix} ${unit}`.trim();
}

/** The significant digits, three or more, at which values near `value` that are `step` apart read differently. */
export function digitsFor(value: number, step: number): number {
  const [size, gap] = [value, step].map((own) => Math.floor(Math.log10(Math.abs(own)))) as [number, number];
  return Number.isFinite(size - gap) ? Math.min(Math.max(size - gap + 1, 3), 7) : 3;
}

/** As `arch=arm64, job=nightly`. */
export function tagged(tags: Record<string, string | undefined>): string {
  return Object.entries(tags)
    .map(([key, value]) => `${key}=${value}`)
    .join(", ");
}

/** The reverse. A word without a value is a tag whose value is empty, which no run has. */
export function tagsOf(text: string): Record<string, string> {
  const pairs = text
    .split(",")
    .filter((pair) => pair.trim() !== "")
    .map((pair) => pair.split(/=(.*)/));
  return Object.fromEntries(pairs.map(([key = "", value = ""]) => [key.trim(), value.trim()]));
}

export function fileName(path: string): string {
  return path.split(/[/\\]/).at(-1) ?? path;
}

/** Each path that starts with `/`, `./`, `../` or a drive is cut to its last part. `feature/cache` is no path. */
export function withoutFolders(text: string): string {
  return text.replace(/(?<=^|\s)(?:\.{0,2}\/|\w:\\)(?:\S*[/\\])?(?=[^\s/\\])/g, "");
}

/** Whether the text holds every word of the search, in any order and any case. */
export function hasWords(text: string, search: string): boolean {
  const lower = text.toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}
