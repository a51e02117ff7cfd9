export const wiki=null, wikis=null;
