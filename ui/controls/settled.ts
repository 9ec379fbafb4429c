import { useEffect, useState } from "react";

const PAUSE_MS = 350;

/** The value once it has stopped changing, and whether that is the present one. It must be plain data. */
export function useSettled<T>(value: T): [T, boolean] {
  const text = JSON.stringify(value);
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return [JSON.parse(settled) as T, settled === text];
}
