export const MAIN_ID = 'page';

export function focusMain(): void {
  document.getElementById(MAIN_ID)?.focus();
}
