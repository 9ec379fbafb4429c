/** A canvas keeps the colours that it was drawn in. Gives the function that stops listening. */
export function onThemeChange(redraw: () => void): () => void {
  const theme = matchMedia("(prefers-color-scheme: dark)");
  theme.addEventListener("change", redraw);
  return () => theme.removeEventListener("change", redraw);
}

/** The present value of one of the theme's colours, for a canvas. */
export function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}
