import { InputError } from '../../errors.ts';
import { type Content, type Html, html } from '../report/html.ts';
import { page } from '../report/page.ts';
import { list, note, paragraph, section } from '../report/parts.ts';
import { COLOURS } from '../report/style.ts';
import { type Account, accountOf } from './account.ts';
import type { Labels } from './amounts.ts';
import type { DriverExplanation } from './explained.ts';

export const STATEMENT_TITLE = 'Your driving score';

/** A mark on a line from 1 to 99. */
function scale(score: number): Html {
  const colour = score > 75 ? COLOURS.red : score > 50 ? COLOURS.orange : COLOURS.green;
  return html`<svg class="scale" role="img" aria-label="${score} on a scale from 1, safest, to 99, riskiest">
<line x1="3%" x2="97%" y1="10" y2="10"/><line x1="50%" x2="50%" y1="5" y2="15" class="middle"/>
<circle cx="${(3 + (94 * (score - 1)) / 98).toFixed(1)}%" cy="10" r="8" fill="${colour}"/></svg>`;
}

function scoreParts({ score, meaning, remarks }: Account): Content {
  if (score === undefined) return section('No score this time', paragraph(meaning));
  return section(
    'Your score',
    html`<p class="score"><b>${score}</b> of 99</p>${scale(score)}
<div class="ends"><span>Safest</span><span>Typical</span><span>Riskiest</span></div>`,
    [meaning, ...remarks].map((sentence) => paragraph(sentence)),
  );
}

/** One page for one driver, made for a phone. */
export function driverStatement({ subject, rows }: DriverExplanation, labels?: Labels): string {
  const [driver] = rows;
  if (rows.length > 1)
    throw new InputError(`${rows.length} rows have the id "${driver.id}", so a statement could show another driver's.`);
  const account = accountOf(driver, subject, labels);
  const { period, behaviours, score, advice } = account;
  return page({
    title: STATEMENT_TITLE,
    subtitle: html`Driver ${driver.id}${period && html`<br>${period}`}${score !== undefined && html`<br>Scores run from 1 to 99, and lower is safer.`}`,
    isNarrow: true,
    body: [
      behaviours.map(
        ({ sentence, conduct }) =>
          html`<div class="conduct"><p>${sentence}</p>${behaviours.length > 1 && [scale(conduct.score), note(`Scores ${conduct.score} of 99`)]}</div>`,
      ),
      scoreParts(account),
      advice.length > 0 &&
        section('What would lower it', list(advice), note('Each supposes the same amount of driving.')),
    ],
    footer: score !== undefined && 'The score compares your driving with what is usual in your circumstances.',
  });
}
