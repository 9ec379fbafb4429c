// For a WebDriver script. It presses Run or scrolls to the end, and times the frames until a row is drawn.
const frame = () => new Promise((resolve) => requestAnimationFrame(() => resolve(performance.now())));

const isShown = (id) => {
  const cell = document.querySelector(`.grid tr[aria-rowindex="${id + 2}"] td`);
  if (cell?.textContent.replaceAll(",", "") !== String(id)) return false;
  const { left, top, width, height } = cell.getBoundingClientRect();
  return cell.contains(document.elementFromPoint(left + width / 2, top + height / 2));
};

window.timeFrames = async (action, id) => {
  if (isShown(id)) throw new Error(`row ${id} showed before the ${action}`);
  const started = await frame();
  if (action === "run") {
    [...document.querySelectorAll("button:enabled")].findLast((own) => own.textContent === "Run").click();
  } else {
    const grid = document.querySelector(".grid");
    grid.scrollIntoView({ block: "end" });
    grid.scrollTop = grid.scrollHeight;
  }
  let [last, longest] = [started, 0];
  // The frame after the one that has the row includes painting it.
  for (let isLast = false; !isLast; ) {
    isLast = isShown(id);
    const now = await frame();
    [last, longest] = [now, Math.max(longest, now - last)];
  }
  return [(last - started) / 1000, longest];
};
