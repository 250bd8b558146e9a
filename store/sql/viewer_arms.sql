SELECT * FROM arms;
