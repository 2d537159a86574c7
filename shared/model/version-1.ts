import * as z from 'zod';
import { Variable, variableName } from '../config/variable.ts';
import { couldBeFractions } from '../table/schema/units.ts';

/** The parts of a model of format version 1 that its migration reads. */
const Version1 = z.looseObject({
  options: z.looseObject({ percent: z.string().optional() }),
  encoding: z.looseObject({
    response: Variable.loose(),
    variables: z.array(z.looseObject({ max: z.number().optional() })),
  }),
  reference: z.looseObject({
    columns: z.tuple([z.looseObject({ percentiles: z.array(z.number()), edges: z.array(z.number()) })], z.unknown()),
  }),
});

/** Version 1 always fitted the formula as written, and did not bound its quantiles. Anything else is returned as it is. */
export function fromVersion1(raw: unknown): unknown {
  const old = Version1.safeParse(raw).data;
  if (!old) return raw;
  const { response } = old.encoding;
  // It did not keep the least response, only summaries that show a negative one in about one row of forty.
  const [{ percentiles, edges }] = old.reference.columns;
  const least = [...percentiles, ...edges].every((value) => value >= 0) ? 0 : undefined;
  // It kept one meaning of the percent sign for all columns, even for those that plainly held no fractions.
  const { percent } = old.options;
  const variables = old.encoding.variables.map((variable) =>
    variable.max === undefined || (percent === 'fraction' && !couldBeFractions(variable.max))
      ? variable
      : { ...variable, percent },
  );
  return {
    ...old,
    formatVersion: 2,
    method: { name: 'plain', scale: variableName(response), adjustments: [] },
    encoding: { ...old.encoding, response: { ...response, least, percent }, variables },
  };
}
