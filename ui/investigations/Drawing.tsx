import "./drawing.css";
import { createElement, type ReactElement, type ReactNode, useMemo } from "react";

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

/** SVG from Rust, in the window's colours. It may have come in someone's bundle, so only plain shapes are kept. */
export function Drawing({ svg, label }: { svg: string; label: string }): ReactElement {
  const shapes = useMemo(
    () => drawn(new DOMParser().parseFromString(svg, "image/svg+xml").documentElement, 0),
    [svg],
  );
  return (
    <div className="drawing" role="img" aria-label={label}>
      {shapes}
    </div>
  );
}
