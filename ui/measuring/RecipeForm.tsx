import "./measuring.css";
import { Fragment, type ReactElement, useState } from "react";
import { useAction, useRead } from "../api/hooks";
import { useKept } from "../api/kept";
import { Shared, useShared } from "../api/shared";
import type { Recipe, RecipeChoice } from "../api/types";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { Input } from "../controls/Input";
import { RecipeApproval } from "./RecipeApproval";
import { EMPTY_RECIPE, isSameRecipe, PARTS } from "./recipe";

/** What was last typed or picked, in any such form. */
const draft = new Shared<Recipe | null>(null);

type Props = {
  /** The words of the button that starts. */
  verb: string;
  disabled: boolean;
  /** It is called only with a recipe that is approved. */
  onRun: (recipe: RecipeChoice, maxTime: string | null) => void;
};

export function RecipeForm({ verb, disabled, onRun }: Props): ReactElement {
  const { data: named = [], error, refetch } = useRead("recipes", {});
  const recipe = useShared(draft) ?? named[0]?.recipe ?? EMPTY_RECIPE;
  const [maxTime, setMaxTime] = useKept("recipe/max time", "");
  const [name, setName] = useKept("recipe/name", "");
  const [unapproved, setUnapproved] = useState<Recipe | null>(null);
  const checking = useAction("is_recipe_approved");
  const saving = useAction("save_recipe", () => void refetch());
  const picked = named.find((entry) => isSameRecipe(entry.recipe, recipe));
  const hasCommand = recipe.command.trim() !== "";
  const run = (given: Recipe): void => {
    setUnapproved(null);
    onRun({ given }, maxTime.trim() || null);
  };
  const change = (changed: Recipe): void => {
    setUnapproved(null);
    draft.set(changed);
  };
  return (
    <>
      <form
        className="card-body recipe-form"
        onSubmit={(event) => {
          event.preventDefault();
          const onSuccess = (isApproved: boolean): void => (isApproved ? run(recipe) : setUnapproved(recipe));
          checking.mutate({ recipe }, { onSuccess });
        }}
      >
        <div className="recipe-parts">
          {named.length > 0 && (
            <>
              <span className="muted">Recipe</span>
              <Choice
                label="Recipe"
                value={picked?.name ?? ""}
                options={[
                  ["", "Another command"],
                  ...named.map(({ name }): [string, string] => [name, name]),
                ]}
                onChange={(name) =>
                  change(named.find((entry) => entry.name === name)?.recipe ?? EMPTY_RECIPE)
                }
              />
            </>
          )}
          {PARTS.map(([key, label, placeholder]) => (
            <Fragment key={key}>
              <span className="muted">{label}</span>
              <Input
                label={label}
                placeholder={placeholder}
                value={recipe[key] ?? ""}
                onChange={(text) => change({ ...recipe, [key]: text || EMPTY_RECIPE[key] })}
              />
            </Fragment>
          ))}
        </div>
        <div className="row">
          {hasCommand && !picked && (
            <>
              <Field label="Recipe name" size={12} placeholder="optional" value={name} onChange={setName} />
              <Button disabled={!name.trim()} onClick={() => saving.mutate({ name, recipe })}>
                Save recipe
              </Button>
            </>
          )}
          <span className="grow" />
          <Field label="Stop after" size={8} placeholder="optional" value={maxTime} onChange={setMaxTime} />
          <Button primary type="submit" disabled={disabled || !hasCommand || unapproved !== null}>
            {verb}
          </Button>
        </div>
      </form>
      <FailureNote failure={error ?? checking.error ?? saving.error} />
      {unapproved && (
        <RecipeApproval
          recipe={unapproved}
          onApproved={() => run(unapproved)}
          onRefused={() => setUnapproved(null)}
        />
      )}
    </>
  );
}
