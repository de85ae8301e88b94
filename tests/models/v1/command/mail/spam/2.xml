<m><s>WIN</s> click</m>
