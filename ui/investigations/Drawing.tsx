import "./drawing.css";
import {
  createElement,
  type ReactElement,
  type ReactNode,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";

const SHAPES = new Set(["svg", "g", "rect", "text", "polyline", "polygon", "circle", "path", "title"]);
const ATTRIBUTES =
  /^(viewBox|c?[xy]|rx?|width|height|points|d|fill(-opacity)?|stroke(-\w+)?|text-anchor|font-\w+)$/;

function drawn(node: Node, key: number): ReactNode {
  if (!(node instanceof Element)) return node.textContent;
  if (!SHAPES.has(node.tagName)) return null;
  const known = [...node.attributes]
    .filter(({ name }) => ATTRIBUTES.test(name))
    .map(({ name, value }) => [name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase()), value]);
  const props = { ...Object.fromEntries(known), key, "data-paint": node.getAttribute("class") };
  return createElement(node.tagName, props, [...node.childNodes].map(drawn));
}

/** Narrower than this, the words of a drawing get too small to read. */
const NARROW_PIXELS = 720;

type Props = {
  svg: string;
  /** The same for a narrow place. Without it, the drawing scrolls there. */
  narrow?: string;
  label: string;
};

/** SVG from Rust, in the window's colours. It may have come in someone's bundle, so only plain shapes are kept. */
export function Drawing({ svg, narrow, label }: Props): ReactElement {
  const frame = useRef<HTMLDivElement>(null);
  const [isNarrow, setNarrow] = useState(false);
  useLayoutEffect(() => {
    const size = new ResizeObserver(([own]) => own && setNarrow(own.contentRect.width < NARROW_PIXELS));
    if (frame.current) size.observe(frame.current);
    return () => size.disconnect();
  }, []);
  const shown = (isNarrow && narrow) || svg;
  const shapes = useMemo(
    () => drawn(new DOMParser().parseFromString(shown, "image/svg+xml").documentElement, 0),
    [shown],
  );
  return (
    <div ref={frame} className="drawing" role="img" aria-label={label}>
      <div style={shown === svg ? { minWidth: NARROW_PIXELS } : { maxWidth: 600 }}>{shapes}</div>
    </div>
  );
}
