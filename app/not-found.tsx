export { CurrentPage as default } from '@/components/frame/current-page';
