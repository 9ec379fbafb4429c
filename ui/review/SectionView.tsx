import type { ReactElement } from "react";
import { openLink } from "../api/client";
import type { Section } from "../api/types";

export function SectionView({
  section: { title, link, header, rows, sentences },
}: {
  section: Section;
}): ReactElement {
  const numbered = rows.map((cells, position) => ({ cells, position }));
  return (
    <section className="review-section" aria-label={title}>
      <h3>
        {title}{" "}
        {link && (
          <button type="button" className="link" title={link} onClick={() => void openLink(link)}>
            dashboard
          </button>
        )}
      </h3>
      {rows.length > 0 && (
        <table>
          <thead>
            <tr>
              {header.map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {numbered.map(({ cells, position }) => (
              <tr key={position}>
                {header.map((name, column) => (
                  <td key={name}>{cells[column]}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <p>{sentences.join(" ")}</p>
    </section>
  );
}
