<m><s>notes</s> lunch was fine</m>
