import type { Model } from '../../../model/model.ts';
import { counted } from '../../../wording.ts';
import type { Metrics } from '../../metrics.ts';
import type { Finding, Tone } from '../../quality/finding.ts';
import type { Content } from '../html.ts';
import { badge, list, note, section, table, verdict } from '../parts.ts';
import { bookSection } from './book.ts';
import { scoresSection } from './scores.ts';

const OUTCOMES: Readonly<Record<Tone, string>> = { good: 'Pass', caution: 'Review', bad: 'Fail' };
const MOST_WARNINGS = 30;

export const findingsTable = (findings: readonly Finding[]): Content =>
  table(findings, [
    { heading: 'Check', cell: ({ topic }) => topic, text: true },
    { heading: 'Result', cell: ({ tone }) => badge(tone, OUTCOMES[tone]), text: true },
    { heading: 'Finding', cell: ({ text }) => text, text: true },
  ]);

/** What every scoring report opens with: the verdict, the book and its scores, and then the checks and warnings. */
export function openingOf(model: Model, metrics: Metrics): Content {
  const { task, claims, findings, warnings } = metrics;
  return [
    verdictOf(findings, metrics),
    bookSection(metrics),
    scoresSection(model, metrics),
    section(
      'Checks',
      findingsTable(findings),
      task === 'score' &&
        model.validation &&
        note('Calibration, covariates, shape and interpolation were checked at training.'),
      !claims &&
        note('These checks show whether a score is a true percentile. Whether it predicts claims was not tested here.'),
    ),
    warnings.length > 0 &&
      section(
        'Warnings',
        list(warnings.slice(0, MOST_WARNINGS)),
        warnings.length > MOST_WARNINGS && note(`metrics.json has ${warnings.length - MOST_WARNINGS} more.`),
      ),
  ];
}

function verdictOf(findings: readonly Finding[], { task, hold, gate, comparison, warnings }: Metrics): Content {
  if (hold?.held) return verdict('bad', 'Held. Check the input before using these scores.', hold.reasons);
  const subject = task === 'fit' ? 'this model' : 'these scores';
  const textsOf = (tone: Tone): string[] => findings.filter((one) => one.tone === tone).map(({ text }) => text);
  const [failed, doubtful] = [textsOf('bad'), textsOf('caution')];
  const gated =
    gate?.passed === false
      ? [
          `As a refit, it would not become current by itself. ${gate.reasons.filter((reason) => !doubtful.some((text) => text.includes(reason))).join(' ')}`,
        ]
      : [];
  if (failed.length > 0) return verdict('bad', `Do not rely on ${subject} yet.`, [...failed, ...doubtful, ...gated]);
  if (doubtful.length > 0 || (comparison && gated.length > 0)) {
    const points = counted(Math.max(doubtful.length, 1), 'point');
    return verdict('caution', `Review ${points} before relying on ${subject}.`, [...doubtful, ...gated]);
  }
  const rest = warnings.length > 0 ? `, with ${counted(warnings.length, 'warning')} to read` : '';
  return verdict('good', `${task === 'fit' ? 'The model passes' : 'The scores pass'} every check below${rest}.`, gated);
}
