export type { Retention, TauscoreProps, Throttle } from './props.ts';
export { Tauscore } from './tauscore.ts';
export { TauscoreStack, type TauscoreStackProps } from './tauscore-stack.ts';
