import { Fragment, type ReactElement } from "react";
import { useAction } from "../api/hooks";
import type { Recipe } from "../api/types";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { PARTS } from "./recipe";

type Props = { recipe: Recipe; onApproved: () => void; onRefused: () => void };

/** Shows the whole text, and approves that very text. */
export function RecipeApproval({ recipe, onApproved, onRefused }: Props): ReactElement {
  const approving = useAction("approve_recipe", onApproved);
  return (
    <div className="caution recipe-approval" role="alert">
      <p>These commands will run on this machine as you, with the code of each revision.</p>
      <dl className="recipe-parts">
        {PARTS.filter(([key]) => recipe[key]).map(([key, name]) => (
          <Fragment key={key}>
            <dt className="muted">{name}</dt>
            <dd>{recipe[key]}</dd>
          </Fragment>
        ))}
      </dl>
      <FailureNote failure={approving.error} />
      <div className="row">
        <span className="grow muted">You will be asked again if the text changes.</span>
        <Button onClick={onRefused}>Do not run</Button>
        <Button primary disabled={approving.isPending} onClick={() => approving.mutate({ recipe })}>
          Approve and run
        </Button>
      </div>
    </div>
  );
}
