import {
  ChartColumn,
  History,
  Inbox,
  Kanban,
  type LucideIcon,
  MessagesSquare,
  Send,
  Users,
} from 'lucide-react';
import type { Viewer } from './viewer.js';

export interface View {
  path: string;
  label: string;
  icon: LucideIcon;
  /** Pressed after `g`. */
  key: string;
}

const FOR_ALL: View[] = [
  { path: '/inbox', label: 'Inbox', icon: Inbox, key: 'i' },
  { path: '/chats', label: 'Chat', icon: MessagesSquare, key: 'c' },
  { path: '/board', label: 'Board', icon: Kanban, key: 'b' },
  { path: '/team', label: 'Team', icon: Users, key: 't' },
  { path: '/audit', label: 'Audit', icon: History, key: 'h' },
  { path: '/usage', label: 'Usage', icon: ChartColumn, key: 'u' },
];

export function viewsFor({ config, may }: Viewer): View[] {
  return config.notify.length > 0 && may('listFailedDeliveries')
    ? [...FOR_ALL, { path: '/deliveries', label: 'Deliveries', icon: Send, key: 'd' }]
    : FOR_ALL;
}
