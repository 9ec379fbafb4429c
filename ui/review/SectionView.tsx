import type { ReactElement } from "react";
import type { Section } from "../api/types";
import { WebLink } from "../controls/WebLink";

export function SectionView({
  section: { title, link, header, rows, sentences },
}: {
  section: Section;
}): ReactElement {
  const numbered = rows.map((cells, position) => ({ cells, position }));
  return (
    <section className="review-section" aria-label={title}>
      <h3>
        {title} {link && <WebLink url={link}>dashboard</WebLink>}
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
                  <td key={name}>
                    {name === "Address" ? (
                      <WebLink url={cells[column] ?? null}>{cells[column]}</WebLink>
                    ) : (
                      cells[column]
                    )}
                  </td>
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
