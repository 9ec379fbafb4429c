import { useEffect } from "react";

/** Handles keys pressed anywhere in the window, for as long as the component shows. */
export function useKeys(handle: (event: KeyboardEvent) => void): void {
  useEffect(() => {
    window.addEventListener("keydown", handle);
    return () => window.removeEventListener("keydown", handle);
  }, [handle]);
}

/** Whether a letter is a shortcut, and not something being typed. */
export function isBareKey(event: KeyboardEvent): boolean {
  const isTyping =
    event.target instanceof Element && event.target.closest("input, textarea, select, [contenteditable]");
  return !(isTyping || event.ctrlKey || event.metaKey || event.altKey);
}
